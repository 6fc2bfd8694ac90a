#include "table/names.h"

bool fp_is_path_column(fp_text name) {
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text each; fp_text_split(&rest, ',', &each);)
        if (fp_text_alike(fp_text_trim(each), name))
            return true;
    return false;
}

/* The slot that holds the name, or the empty one where it would go. */
static size_t slot_of(const fp_names *names, fp_text name) {
    size_t slot = name.size * 31 + (size_t)fp_lower_case(name.data[0]) * 7 +
                  (size_t)fp_lower_case(name.data[name.size - 1]);
    for (;; slot++) {
        fp_text held = names->slots[slot %= FP_COUNT(names->slots)].text;
        if (!held.size || fp_text_equal(held, name) || fp_text_alike(held, name))
            return slot;
    }
}

static void add(fp_names *names, fp_text text, fp_field_id field, bool reserved) {
    fp_name *slot = &names->slots[slot_of(names, text)];
    if (!slot->text.size)
        *slot = (fp_name){.text = text, .field = field};
    slot->reserved |= reserved;
}

void fp_names_start(fp_names *names) {
    for (fp_field_id field = FP_PATH; field < FP_FIRST_OPTIONAL; field++)
        if (field != FP_SAMPLERS_OWN)
            add(names, fp_fields[field].name, field, !fp_field_is_in(FP_SCORED_FIELDS, field));
    add(names, fp_text_of("clip_indices"), FP_CLIPS, false);
    fp_text rest = fp_text_of(FP_PATH_COLUMNS);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        add(names, fp_text_trim(name), FP_PATH, false);
}

void fp_names_reserve(fp_names *names, fp_text name, fp_field_id field) {
    add(names, name, field, true);
}

void fp_names_classify(const fp_names *names, fp_cell *cell) {
    const fp_name *found = cell->name.size ? &names->slots[slot_of(names, cell->name)] : NULL;
    cell->field = found && found->text.size ? found->field : FP_NO_FIELD;
    cell->reserved = found && found->reserved;
}
