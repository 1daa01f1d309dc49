#!/usr/bin/env bats
# The manual agrees with the product.
# shellcheck disable=SC2154 # check_examples sets $examples

load ../support/common
load ../support/manual

DOCS=$ROOT/Documentation

setup() {
	common_setup
	ln -s "$MACHINES/icelake-server" server
	ln -s "$MACHINES/alderlake" laptop
	cp "$DOCS"/examples/* .
	PATH=$BUILD:$PATH
}

@test "every console example prints what the manual shows" {
	check_examples anyone "$ROOT/README.md" "$DOCS"/*.md
	[ "$examples" -ge 6 ]
}

@test "every console example with sudo prints what the manual shows" {
	need_root
	check_examples root "$ROOT/README.md" "$DOCS"/*.md
	[ "$examples" -ge 2 ]
}

@test "the recipes, and the other pages' measured examples, print what they show" {
	need_root
	[ -e /sys/bus/event_source/devices/uprobe ] || skip_kernel_lacks uprobes
	check_examples measured "$DOCS"/*.md
	[ "$examples" -ge 20 ]
}

@test "every option is in its command's page, or in one that it refers to" {
	local command options option shared
	for command in record stat top script report annotate diff explain list snapshot tables; do
		options=$("$TOOL" $command --help | grep -oE '^ +(-., )?--[a-z0-9_-]+' | grep -oE -- '--.*')
		shared=evspec-bpf.7
		[[ $command != report && $command != annotate ]] || shared=evsel-tool-script.1
		for option in $options; do
			[ "$option" = --help ] || grep -qE -- "$option\b" "$DOCS"/{evsel-tool-$command.1,$shared}.md ||
				assert_equal "" "$option in the page of $command"
		done
	done
}

@test "every call and every diagnostic code is in the manual" {
	cat "$DOCS"/*.3.md | grep -oE 'evspec_[a-z0-9_]+' | sort -u >documented
	assert_equal "$(grep -ohE '\bevspec_[a-z0-9_]+\(' "$ROOT"/include/evspec/*.h | tr -d '(' | sort -u | comm -23 - documented)" ""
	sed -nE 's/.*\{ EVSPEC_([A-Z_]+), [0-9A-Z]+, "(.*)", .*/\2 \1/p' "$ROOT/src/base/codes.c" | sort >codes
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	sed -nE 's/^\| `([a-z-]+)` \| `([A-Z_]+)`.*/\1 \2/p' "$DOCS/evspec-diagnostics.7.md" | sort | diff codes -
	assert_equal "$(wc -l <codes)" "$(grep -cE '^\sEVSPEC_[ENW]_' "$ROOT/include/evspec/diag.h")"
}

@test "every link between pages leads somewhere" {
	local page link
	for page in "$ROOT/README.md" "$DOCS"/*.md; do
		while read -r link; do
			[ -e "${page%/*}/$link" ] || assert_equal "" "$link, from $page"
		done < <(grep -oE '\]\([A-Za-z0-9/._-]+\)' "$page" | tr -d '])(')
	done
}
