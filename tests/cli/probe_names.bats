#!/usr/bin/env bats
# Probes take a function's name as the profiles print it.

load ../support/common
load ../support/reading

sites() {
	"$TOOL" explain --json "uprobe:./app:'$1'" | jq -r '.events[].probe.sites[].offset' | sort | xargs
}

@test "probes: a name may be short, tagged, or in an anonymous namespace" {
	c++ -xc++ - -o app <<<'namespace ns { namespace { void hid() {} } template <class T> void f() {} }
		int main() { ns::hid(); ns::f<int>(); ns::f<long>(); }'
	[[ $(sites ns::hid) && $(sites 'ns::f<int>') ]]
	assert_equal "$(sites 'ns::(anonymous namespace)::hid')" "$(sites ns::hid)"
	assert_equal "$(sites 'ns::(anonymous namespace)::hid()')" "$(sites ns::hid)"
	assert_equal "$(sites ns::f)" "$(sites 'ns::f<*>')"

	FUNCTIONS=$'_ZN2ns1fIiEEvv\n_ZN2ns1fIlEEvv' make_up_jit <<-'END'
		event 1 0 - cpu-clock
		sample 1 0 7 7 2 0x1010
		sample 2 0 7 7 1 0x2010
	END
	tagged=$("$TOOL" report --symfs . --short-names | grep -o 'ns::f#.*' | head -1)
	assert_equal "$(sites "$tagged")" "$(sites 'ns::f<int>')"
	run -2 "$TOOL" explain "uprobe:./app:${tagged#ns::}"
	assert_has "$output" "did you mean 'ns::f<int>'?"
	run -2 "$TOOL" explain 'uprobe:./app:ns::f#0000'
	assert_has "$output" "did you mean 'ns::f<int>' or 'ns::f<long>'?"
	assert_lacks "$output" inlined
	run -2 "$TOOL" explain "uprobe:./app:'ns:…>'"
	assert_has "$output" 'several functions'
}
