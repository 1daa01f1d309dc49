/* util.c: one of two files of this name, with code on the same line. */
unsigned long right(unsigned long number);

unsigned long right(unsigned long number)
{
	return number / 5 - number % 17;
}
