#!/usr/bin/env bats
# Each option that perf lists for a command is either taken or refused by name.

load ../support/common

# held_against_perf COMMAND OPTION: perf must list OPTION, or its help was not understood.
held_against_perf() {
	need_program perf
	local help options option
	help=$("$TOOL" "$1" --help)
	options=$(perf "$1" -h 2>&1 | grep -oE '^ {4,8}(-., )?--[A-Za-z0-9_-]+|^ {4}-.\b' |
		grep -oE -- '--[A-Za-z0-9_-]+|-.\b')
	assert_has "$options" "$2"
	for option in $options; do
		[[ $help =~ $'\n'\ +(-.,\ )?${option}[[:space:],[] ]] && continue
		run -2 "$TOOL" "$1" "$option"
		[[ $output =~ "does not have perf's "(-.\ \()?$option(\)|\ |$) ]] ||
			assert_equal "$output" "a refusal of $option"
	done
}

@test "record takes or refuses each option of perf record" {
	held_against_perf record --call-graph
}

@test "stat takes or refuses each option of perf stat" {
	held_against_perf stat --per-socket
}

@test "top takes or refuses each option of perf top" {
	held_against_perf top --hide_kernel_symbols
}

@test "script takes or refuses each option of perf script" {
	held_against_perf script --max-stack
}

@test "report takes or refuses each option of perf report" {
	held_against_perf report --max-stack
}

@test "diff takes or refuses each option of perf diff" {
	held_against_perf diff --baseline-only
}

@test "annotate takes or refuses each option of perf annotate" {
	held_against_perf annotate --percent-type
}

@test "list takes or refuses each option of perf list" {
	held_against_perf list --long-desc
}
