/* frame_rules.c: ask libdw once how to leave the frame at an instruction, and keep the answer. */
#include "symbols/frame_rules.h"

#include "common/map.h"
#include "common/memory.h"
#include "common/prefix.h"

#include <dwarf.h>
#include <stdlib.h>

#define MAX_CACHED_RULES 65536
/* libdw reads and unpacks all the debug sections to give one, while the rings fill. */
#define MAX_BYTES_FOR_DEBUG_FRAME (8 << 20)
#define ENTRY_CODE_BYTES	  64

struct frame_rules {
	Elf *elf;
	Dwarf_CFI *eh_frame, *debug_frame;
	struct map cache;    /* by offset */
	struct map distinct; /* the same rules, once each, by hash and rank among equal hashes */
	/* Of an image, whose debug file is looked for when a rule is first missing: */
	struct image *image;
	Dwfl *dwfl;
	Dwarf_Addr debug_bias;
	/* Of a file: */
	Dwarf *dwarf;
};

/* ".plt" also names ".plt.got". */
static bool is_named(const char *section, const char *name)
{
	return section && starts_with(section, name) && strchr(".", section[strlen(name)]);
}

/* Unless `address` is 0, the section must hold it. */
static bool has_section(Elf *elf, const char *name, uint64_t address)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (!address || address - header.sh_addr < header.sh_size) &&
		    is_named(elf_strptr(elf, names, header.sh_name), name))
			return true;
	return false;
}

static bool address_of(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

/* Free it. */
static Dwarf_Frame *find_frame(struct frame_rules *rules, uint64_t address)
{
	Dwarf_Frame *frame;

	if (rules->eh_frame && !dwarf_cfi_addrframe(rules->eh_frame, address, &frame))
		return frame;
	if (rules->image && !rules->dwfl) {
		rules->dwfl = image_new_dwfl();
		if (image_may_have_debug_frame(rules->image))
			rules->debug_frame = dwfl_module_dwarf_cfi(
				image_report(rules->image, rules->dwfl, 0), &rules->debug_bias);
	}
	if (rules->debug_frame &&
	    !dwarf_cfi_addrframe(rules->debug_frame, address - rules->debug_bias, &frame))
		return frame;
	return NULL;
}

static void move_ops(struct register_rule *rule, Dwarf_Op **room)
{
	rule->ops = memcpy(*room, rule->ops, rule->op_count * sizeof(**room));
	*room += rule->op_count;
}

/* libdw gives a saved register as the CFA and an addition. One operation can say both. */
static size_t fold_offset(Dwarf_Op *ops, size_t count)
{
	if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
		return count;
	ops[0].number += ops[1].number;
	return 1;
}

/* In one allocation, or NULL if libdw cannot read the frame's rules. */
static struct frame_rule *copy_rule(Dwarf_Frame *frame)
{
	struct frame_rule head = { .kind = FRAME_DESCRIBED };
	struct register_rule changed[FRAME_REGISTERS];
	Dwarf_Op simple[FRAME_REGISTERS][3], *ops;
	size_t count, all_ops;

	head.return_register = dwarf_frame_info(frame, NULL, NULL, &head.is_signal);
	if (head.return_register >= FRAME_REGISTERS || dwarf_frame_cfa(frame, &ops, &all_ops) ||
	    !all_ops)
		return NULL;
	head.cfa = (struct register_rule){ 0, all_ops, ops };
	for (unsigned int i = 0; i < FRAME_REGISTERS; i++) {
		if (dwarf_frame_register(frame, (int)i, simple[i], &ops, &count))
			return NULL;
		/* Only for this register is "undefined" to be believed: libdw also says it of some
		 * that a function must keep. */
		if (!count && ops && i == head.return_register)
			head.kind = FRAME_OUTERMOST;
		if (ops == simple[i])
			count = fold_offset(ops, count);
		if (count)
			changed[head.count++] = (struct register_rule){ i, count, ops };
		all_ops += count;
	}

	struct frame_rule *rule =
		xcalloc(1, sizeof(head) + head.count * sizeof(*changed) + all_ops * sizeof(*ops));
	Dwarf_Op *room = (Dwarf_Op *)&rule->changed[head.count];

	*rule = head;
	move_ops(&rule->cfa, &room);
	for (size_t i = 0; i < head.count; i++) {
		rule->changed[i] = changed[i];
		move_ops(&rule->changed[i], &room);
	}
	return rule;
}

/* The dynamic linker's entry code calls every constructor, and does not say that it is outermost.
 * An ordinary library, which has an .init section, may name any code as its entry. */
static bool is_entry_code(Elf *elf, uint64_t address)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) && header.e_entry &&
	       address - header.e_entry < ENTRY_CODE_BYTES && !has_section(elf, ".init", 0);
}

static bool saves_return_address(const struct frame_rule *rule)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->changed[i].number == rule->return_register)
			return true;
	return false;
}

static struct frame_rule *read_rule(struct frame_rules *rules, uint64_t offset)
{
	uint64_t address = 0;
	Dwarf_Frame *frame =
		address_of(rules->elf, offset, &address) ? find_frame(rules, address) : NULL;
	struct frame_rule *rule = (frame ? copy_rule(frame) : NULL) ?: xcalloc(1, sizeof(*rule));

	free(frame);
	if (rule->kind == FRAME_UNKNOWN && address && has_section(rules->elf, ".plt", address))
		rule->kind = FRAME_STUB;
	else if (!saves_return_address(rule) && is_entry_code(rules->elf, address))
		rule->kind = FRAME_OUTERMOST;
	return rule;
}

static uint64_t hash_ops(uint64_t hash, const struct register_rule *rule)
{
	for (const Dwarf_Op *op = rule->ops; op < rule->ops + rule->op_count; op++)
		hash = (hash + rule->number + op->atom + (op->number << 8) + (op->number2 << 16)) *
		       UINT64_C(0x100000001b3);
	return hash;
}

static bool have_same_ops(const struct register_rule *a, const struct register_rule *b)
{
	if (a->number != b->number || a->op_count != b->op_count)
		return false;
	for (size_t i = 0; i < a->op_count; i++)
		if (a->ops[i].atom != b->ops[i].atom || a->ops[i].number != b->ops[i].number ||
		    a->ops[i].number2 != b->ops[i].number2)
			return false;
	return true;
}

static bool are_same(const struct frame_rule *a, const struct frame_rule *b)
{
	if (a->kind != b->kind || a->is_signal != b->is_signal || a->count != b->count ||
	    a->return_register != b->return_register || !have_same_ops(&a->cfa, &b->cfa))
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!have_same_ops(&a->changed[i], &b->changed[i]))
			return false;
	return true;
}

/* Takes over `rule`. A few hundred serve all of a large program, and so stay in the CPU's cache. */
static struct frame_rule *share(struct frame_rules *rules, struct frame_rule *rule)
{
	uint64_t hash = hash_ops(rule->kind, &rule->cfa), rank = 0;

	for (size_t i = 0; i < rule->count; i++)
		hash = hash_ops(hash, &rule->changed[i]);
	for (struct frame_rule *known; (known = map_get(&rules->distinct, hash, rank)); rank++) {
		if (are_same(known, rule)) {
			free(rule);
			return known;
		}
	}
	map_put(&rules->distinct, hash, rank, rule);
	return rule;
}

static void forget_rules(struct frame_rules *rules)
{
	map_clear(&rules->cache, NULL);
	map_clear(&rules->distinct, free);
}

const struct frame_rule *frame_rules_at(struct frame_rules *rules, uint64_t offset)
{
	struct frame_rule *rule = map_get(&rules->cache, offset, 0);

	if (rule)
		return rule;
	if (rules->cache.count >= MAX_CACHED_RULES)
		forget_rules(rules);
	rule = share(rules, read_rule(rules, offset));
	map_put(&rules->cache, offset, 0, rule);
	return rule;
}

static struct frame_rules *rules_of_elf(Elf *elf)
{
	struct frame_rules *rules = xcalloc(1, sizeof(*rules));

	rules->elf = elf;
	rules->eh_frame = dwarf_getcfi_elf(elf);
	return rules;
}

struct frame_rules *frame_rules_of_image(struct image *image)
{
	if (!image)
		return NULL;

	struct frame_rules *rules = rules_of_elf(image->elf);

	rules->image = image;
	return rules;
}

struct frame_rules *frame_rules_of_file(int fd, struct build_id *id)
{
	struct stat status;
	GElf_Phdr segment;

	elf_version(EV_CURRENT);

	/* Not mapped: to touch the pages of a file that has been cut short would kill us. */
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (fstat(fd, &status) || !gelf_getphdr(elf, 0, &segment)) {
		elf_end(elf);
		return NULL;
	}

	struct frame_rules *rules = rules_of_elf(elf);

	*id = build_id_of_elf(elf);
	if (has_section(elf, ".debug_frame", 0) && status.st_size <= MAX_BYTES_FOR_DEBUG_FRAME) {
		rules->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
		rules->debug_frame = dwarf_getcfi(rules->dwarf);
	}
	elf_cntl(elf, ELF_C_FDDONE);
	return rules;
}

void frame_rules_free(struct frame_rules *rules)
{
	if (!rules)
		return;
	forget_rules(rules);
	dwarf_cfi_end(rules->eh_frame);
	dwfl_end(rules->dwfl);
	dwarf_end(rules->dwarf);
	if (!rules->image)
		elf_end(rules->elf);
	free(rules);
}
