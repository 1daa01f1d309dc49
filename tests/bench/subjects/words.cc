// words.cc: a C++ program to compile, and to profile. It counts words in a text that it makes up.
//
//   words ROUNDS
#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <regex>
#include <string>
#include <vector>

static std::string make_text(std::mt19937 &random)
{
	std::string text;

	while (text.size() < 100000)
		text += random() % 5 ? static_cast<char>('a' + random() % 8) : ' ';
	return text;
}

// With a plain name, which every tool takes.
extern "C" __attribute__((noinline)) size_t count_words(const std::string &text)
{
	static const std::regex word("[a-h]+");
	std::map<std::string, int> counts;
	std::vector<std::pair<int, std::string>> ranks;

	for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at)
		counts[at->str()]++;
	for (const auto &[name, count] : counts)
		ranks.emplace_back(count, name);
	std::sort(ranks.begin(), ranks.end());
	return ranks.size();
}

int main(int argc, char **argv)
{
	std::mt19937 random(argc);
	size_t words = 0;

	for (long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1; rounds > 0; rounds--)
		words += count_words(make_text(random));
	return !words;
}
