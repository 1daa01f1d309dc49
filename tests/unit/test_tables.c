/* test_tables.c: a damaged tables file never gives a wrong event. */
#include "base/attr.h"
#include "support/machines.h"

#include <errno.h>
#include <evspec/tables.h>
#include <sys/mman.h>
#include <unistd.h>

static void *build_tables(size_t *size)
{
	EVSPEC_OPTS(evspec_vendor_event, first, .table = "t", .name = "one", .terms = "event=0x11");
	EVSPEC_OPTS(evspec_vendor_event, again, .table = "t", .name = "ONE", .terms = "event=0x99");
	EVSPEC_OPTS(evspec_vendor_event, second, .table = "t", .name = "two",
		    .terms = "event=0x22");
	struct evspec_tables_builder *builder;
	void *bytes;

	assert_int_equal(evspec_tables_builder_new(&builder, NULL), 0);
	assert_int_equal(evspec_tables_add_event(builder, &first, NULL), 0);
	assert_int_equal(evspec_tables_add_event(builder, &again, NULL), 0);
	assert_int_equal(evspec_tables_add_event(builder, &second, NULL), 0);
	assert_int_equal(evspec_tables_add_cpu(builder, "riscv", "0x123-.*", "t", NULL), 0);
	assert_int_equal(evspec_tables_build(builder, &bytes, size, NULL), 0);
	evspec_tables_builder_free(builder);
	return bytes;
}

/* Returns whether the file was refused; it must be, or else give the right event. */
static bool is_refused(const void *bytes, size_t size)
{
	struct test_path sysroot = built("machines/", "riscv");
	int fd = memfd_create("tables", MFD_CLOEXEC);
	char path[64];
	EVSPEC_OPTS(evspec_ctx_opts, opts, .sysroot = sysroot.text, .tables = path);
	struct evspec_ctx *ctx = NULL;
	struct evspec_diag *diag = NULL;
	struct evs_attr attr = { 0 };

	assert_int_equal(write(fd, bytes, size), size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	bool refused =
		evspec_ctx_new(&opts, &ctx, &diag) ||
		evspec_encode(ctx, "One", (struct perf_event_attr *)&attr, sizeof(attr), &diag);

	if (refused)
		assert_int_equal(evspec_diag_code(diag), EVSPEC_E_BAD_TABLES);
	else
		assert_int_equal(attr.config, 0x11);
	evspec_diag_free(diag);
	evspec_ctx_unref(ctx);
	close(fd);
	return refused;
}

static void no_flipped_bit_goes_unnoticed(void **state)
{
	size_t size, refusals = 0;
	unsigned char *bytes = build_tables(&size);

	(void)state;
	assert_false(is_refused(bytes, size));
	for (size_t bit = 0; bit < size * 8; bit++) {
		bytes[bit / 8] ^= 1U << bit % 8;
		refusals += is_refused(bytes, size);
		bytes[bit / 8] ^= 1U << bit % 8;
	}
	assert_true(refusals > size * 4);
	for (size_t length = 0; length < size; length++)
		assert_true(is_refused(bytes, length));
	free(bytes);
}

static void the_builder_refuses_what_could_not_be_read_back(void **state)
{
	const struct evspec_vendor_event events[] = {
		{ sizeof(events[0]), "t", "", "event=1", NULL, NULL, NULL, NULL, NULL, NULL, 0 },
		{ sizeof(events[0]), "t", "a", "event==", NULL, NULL, NULL, NULL, NULL, NULL, 0 },
		{ sizeof(events[0]), "t", "a", "event=1", NULL, "(", NULL, NULL, NULL, NULL, 0 },
		{ sizeof(events[0]), "t", "a", "event=1", NULL, NULL, "Bytes", NULL, NULL, NULL,
		  0 },
	};
	struct evspec_tables_builder *builder;

	(void)state;
	assert_int_equal(evspec_tables_builder_new(&builder, NULL), 0);
	for (size_t i = 0; i < COUNT(events); i++)
		assert_int_equal(evspec_tables_add_event(builder, &events[i], NULL), -EINVAL);
	assert_int_equal(evspec_tables_add_cpu(builder, "x86", "[", "t", NULL), -EINVAL);
	evspec_tables_builder_free(builder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_flipped_bit_goes_unnoticed),
		cmocka_unit_test(the_builder_refuses_what_could_not_be_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
