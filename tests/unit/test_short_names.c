/* test_short_names.c: names without their lists, their tags, and cutting text to a width. */
#include "common/memory.h"
#include "common/terminal.h"
#include "symbols/short_names.h"
#include "symbols/spellings.h"

#include <evspec/diag.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void lists_go_and_all_else_stays(void **state)
{
	static const char *const cases[][2] = {
		{ "std::map<int, std::pair<a, b> >::find(int) const &", "std::map::find" },
		{ "std::operator<<<std::char_traits<char> >", "std::operator<<" },
		{ "std::operator<<char, a<b> >", "std::operator<" },
		{ "std::operator<<(anonymous namespace)::a>", "std::operator<" },
		{ "std::ostream::operator<<(int)", "std::ostream::operator<<" },
		{ "a<b>::operator>>=<int>", "a::operator>>=" },
		{ "a<b>::operator<=>", "a::operator<=>" },
		{ "a<b>::operator->", "a::operator->" },
		{ "a<b>::operator()<int>(int) const", "a::operator()" },
		{ "a<b>::operator[](int)", "a::operator[]" },
		{ "operator==<int>", "operator==" },
		{ "operator new[](unsigned long)", "operator new[]" },
		{ "a::operator b<int>", "a::operator b" },
		{ "my_operator<int>", "my_operator" },
		{ "f<&a::operator>, 1>::g", "f::g" },
		{ "f<((1)>(2))>::g", "f::g" },
		{ "f<void (*)(int)>(int)::'lambda0'(a<b>)::operator()",
		  "f::'lambda0'::operator()" },
		{ "(anonymous namespace)::a<(anonymous namespace)::b>::~a",
		  "(anonymous namespace)::a::~a" },
		{ "label[abi:cxx11]<int>@plt", "label@plt" },
		{ "<alloc::vec::Vec<T,A> as core::ops::Index<I>>::index",
		  "<alloc::vec::Vec as core::ops::Index>::index" },
		{ "core::ptr::drop_in_place::<fn(u8) -> a<u8>>", "core::ptr::drop_in_place" },
		{ "a::<impl b<T> for (A, B)>::f::{{closure}}",
		  "a::<impl b for (A, B)>::f::{{closure}}" },
		{ "<&(u8, u8) as a>::f", "<&(u8, u8) as a>::f" },
		{ "open<list", "open<list" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = short_name_text(cases[i][0]);

		assert_string_equal(text, cases[i][1]);
		free(text);
	}
}

static const struct name *shortened(struct map *names, const char *text)
{
	const struct name *name = name_of(names, text);

	name_shorten(names, name);
	return name;
}

/* More than four digits can tell apart without a clash. */
static void no_two_names_look_alike(void **state)
{
	struct map names = { 0 }, seen = { 0 };
	const struct name *first = shortened(&names, "f<0>");

	(void)state;
	assert_string_equal(shortened(&names, "f<0>")->shown, "f");
	assert_false(name_has_tag(first));
	assert_string_equal(shortened(&names, "f")->shown, "f");
	assert_int_equal(strlen(first->shown), strlen("f#1234"));
	assert_true(name_has_tag(first));
	for (int i = 1; i <= 2000; i++) {
		char *text = xasprintf("f<%d>", i);
		const struct name *name = shortened(&names, text);

		name_of(&seen, name->shown);
		assert_int_equal(seen.count, i);
		assert_int_equal(function_fit(name, name->shown), FIT_NAME);
		assert_false(function_fit(name, first->shown) &&
			     name->shown_length == first->shown_length);
		free(text);
	}
	map_clear(&names, free);
	map_clear(&seen, free);
}

static void a_function_answers_to_each_form(void **state)
{
	struct map names = { 0 };
	static const struct {
		const char *name, *word;
		enum fit fit;
	} cases[] = {
		{ "ns::box<int>::spin(long) const", "ns::box<int>::spin", FIT_NAME },
		{ "ns::box<int>::spin(long) const", "ns::box::spin", FIT_NAME },
		{ "ns::box<int>::spin(long) const", "ns:" ELLIPSIS "spin", FIT_NAME },
		{ "ns::box<int>::spin(long) const", "box<int>::spin", FIT_LAST_PART },
		{ "ns::box<int>::spin(long) const", "ns::box", FIT_PIECE },
		{ "ns::box<int>::spin(long) const", "ns::box<long>::spin", FIT_NONE },
		{ "ns::(anonymous namespace)::f", "ns::f", FIT_KIN },
		{ "ns::(anonymous namespace)::f(int)", "ns::f(int)", FIT_KIN },
		{ "ns::f[abi:cxx11]<int>", "ns::f<int>", FIT_KIN },
		{ "ns::f::operator()", "ns::f::operator", FIT_PIECE },
		{ "ns::f::operator()(int)", "ns::f::operator()", FIT_NAME },
		{ "f.cold", "f", FIT_KIN },
		{ "__libc_malloc", "malloc", FIT_LAST_PART },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (function_fit(name_of(&names, cases[i].name), cases[i].word) != cases[i].fit)
			fail_msg("'%s' for '%s'", cases[i].word, cases[i].name);
	map_clear(&names, free);
}

static void cuts_fit_and_split_no_character(void **state)
{
	static const char text[] = "a\u4e16\u754cb\u4e16e\u0301\u754c\u754cz";
	size_t width = evspec_text_width(text, SIZE_MAX);
	struct bytes line = { 0 };

	(void)state;
	for (size_t i = 2; i <= 2 * width + 1; i++) {
		size_t columns = i / 2;

		line.size = 0;
		bytes_add_text(&line, text);
		(i % 2 ? line_cut : name_cut)(&line, columns);
		assert_in_range(evspec_text_width(line.data, SIZE_MAX),
				columns > 2 ? columns - 2 : 1, columns);
		assert_int_equal(evspec_escape(line.data, NULL, 0), line.size);
		assert_int_equal(!strstr(line.data, ELLIPSIS), columns == width);
	}
	free(line.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_go_and_all_else_stays),
		cmocka_unit_test(no_two_names_look_alike),
		cmocka_unit_test(a_function_answers_to_each_form),
		cmocka_unit_test(cuts_fit_and_split_no_character),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
