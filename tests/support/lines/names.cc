// names.cc: overloads, a template, a lambda and a cold part.
#define KEPT __attribute__((noinline))

static volatile long sink;

static KEPT __attribute__((cold)) void complain()
{
	sink = 0;
}

namespace shop
{
KEPT void add(int number)
{
	sink = sink + number; // INT
}

KEPT void add(double number)
{
	sink = sink * static_cast<long>(number); // DOUBLE
}

KEPT void check()
{
	if (sink == 99)
		complain();
	sink = 1;
}

template <typename T> struct cart {
	KEPT static void weigh(T number)
	{
		auto twice = [](T each) KEPT { sink = each * 2; }; // LAMBDA

		twice(number);
	}
};
} // namespace shop

int main(int argc, char **)
{
	shop::cart<long>::weigh(argc);
}
