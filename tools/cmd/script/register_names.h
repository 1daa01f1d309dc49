/* register_names.h: what the registers in a recording's samples are called. */
#ifndef TOOL_CMD_SCRIPT_REGISTER_NAMES_H
#define TOOL_CMD_SCRIPT_REGISTER_NAMES_H

#define REGISTERS_MAX 64

/* By their bits in a mask, as perf spells them. One that is not known is "reg" and its number. */
struct register_names {
	char of[REGISTERS_MAX][sizeof("XMM15_hi")];
};

/* `arch` is as uname gives it on the machine that recorded. */
void register_names_init(struct register_names *names, const char *arch);

#endif
