/* util.c: one of two files of this name, with code on the same line. */
unsigned long left(unsigned long number);

unsigned long left(unsigned long number)
{
	return number / 7 + number % 13;
}
