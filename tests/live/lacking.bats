#!/usr/bin/env bats
# bats file_tags=host
# Each command of perf's is here, or is refused by name with an example that works.

load ../support/common
load ../support/record

# Sets $example to what is offered in the place of a command that we lack.
example_for() {
	run -2 "$TOOL" "$1"
	assert_has "$output" "does not have perf's command '$1'"
	example=${lines[-1]#hint: try: }
	[[ $example == 'evsel-tool '* ]]
}

@test "each command of perf's is taken or refused by name" {
	need_program perf
	local name
	for name in check $(perf --list-cmds); do
		[[ $name =~ ^(help|version|diff)$ ]] || "$TOOL" "$name" --help &>/dev/null ||
			example_for "$name"
	done
}

# The others need tracepoints or probes, which take long to close, or that not every kernel has.
@test "the examples that the refusals give can be run" {
	local name
	for name in inject archive bench buildid-cache buildid-list config data evlist mem \
		test daemon; do
		example_for "$name"
		example=${example//COMMAND/true}
		PATH=$BUILD:$PATH run -0 sh -c "${example//DIR/.}"
	done
}
