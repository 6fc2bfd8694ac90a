#include "table/names.h"

/* The slot that holds the name, or the empty one where it would go. */
static size_t slot_of(const fp_names *names, fp_text name) {
    size_t slot = name.size * 31 + (size_t)(name.data[0] | 0x20) * 7 +
                  (size_t)(name.data[name.size - 1] | 0x20);
    for (;; slot++) {
        fp_text held = names->slots[slot %= FP_COUNT(names->slots)].text;
        if (!held.size || fp_text_equal(held, name) || fp_text_alike(held, name))
            return slot;
    }
}

static void add(fp_names *names, fp_text text, int role, bool reserved) {
    fp_name *slot = &names->slots[slot_of(names, text)];
    if (!slot->text.size)
        *slot = (fp_name){text, role, reserved};
}

void fp_names_start(fp_names *names) {
    static const fp_name own[] = {
        {FP_LITERAL("path"), FP_ROLE_PATH, true},
        {FP_LITERAL("clips"), FP_ROLE_CLIPS, true},
        {FP_LITERAL("clip_indices"), FP_ROLE_CLIPS, false},
        {FP_LITERAL("clip_number"), FP_ROLE_CLIP_NUMBER, true},
        {FP_LITERAL("sampler"), FP_ROLE_SAMPLER, true},
        {FP_LITERAL("indices"), FP_ROLE_INDICES, true},
        {FP_LITERAL("draw"), FP_ROLE_SAMPLED, true},
        {FP_LITERAL("timestamps"), FP_ROLE_SAMPLED, true},
        {FP_LITERAL("files"), FP_ROLE_SAMPLED, true},
        {FP_LITERAL("extra"), FP_ROLE_EXTRA, true},
    };
    for (size_t i = 0; i < FP_COUNT(own); i++)
        add(names, own[i].text, own[i].role, own[i].reserved);
    for (int fact = 0; fact < FP_FACT_COUNT; fact++)
        add(names, fp_text_of(fp_fact_names[fact]), fact, true);
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        add(names, fp_text_trim(name), FP_ROLE_PATH, false);
}

void fp_names_reserve(fp_names *names, const char *name) {
    add(names, fp_text_of(name), FP_ROLE_SAMPLED, true);
}

void fp_names_classify(const fp_names *names, fp_cell *cell) {
    const fp_name *found = cell->name.size ? &names->slots[slot_of(names, cell->name)] : NULL;
    cell->role = found && found->text.size ? found->role : FP_ROLE_NONE;
    cell->reserved = found && found->reserved;
}
