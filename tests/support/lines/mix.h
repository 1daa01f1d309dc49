/* mix.h: a function that is inlined into another, which is inlined too. */
static inline __attribute__((always_inline)) unsigned long scramble(unsigned long number)
{
	return number * 2654435761U ^ number >> 7; /* SCRAMBLE */
}

static inline __attribute__((always_inline)) unsigned long mix(unsigned long number)
{
	return scramble(number) + 11; /* MIX */
}
