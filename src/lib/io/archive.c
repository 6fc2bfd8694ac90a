#include "lib/io/archive.h"

#include <stdlib.h>

#include "lib/util/hash.h"

fp_text fp_member_name(fp_text name) {
    while (fp_text_starts(name, "/") || fp_text_starts(name, "./"))
        name = fp_text_after(name, 1);
    return name;
}

uint64_t fp_member_hash(fp_text name) {
    name = fp_member_name(name);
    return XXH3_64bits(name.data, name.size);
}

static uint32_t *slot_of(const fp_members *members, uint64_t hash) {
    size_t slot = hash % members->slot_count;
    while (members->slots[slot] && members->at[members->slots[slot] - 1].hash != hash)
        slot = (slot + 1) % members->slot_count;
    return &members->slots[slot];
}

const fp_member *fp_members_find(const fp_members *members, uint64_t hash) {
    uint32_t place = members->count ? *slot_of(members, hash) : 0;
    return place ? &members->at[place - 1] : NULL;
}

/* Keeps the table at most half full. */
static bool make_room_in_slots(fp_members *members) {
    size_t needed = 2 * (members->count + 1);
    if (needed <= members->slot_count)
        return true;
    uint32_t *slots = calloc(2 * needed, sizeof *slots);
    if (!slots)
        return false;
    free(members->slots);
    members->slots = slots;
    members->slot_count = 2 * needed;
    for (size_t i = 0; i < members->count; i++)
        *slot_of(members, members->at[i].hash) = (uint32_t)i + 1;
    return true;
}

static bool keep_name(fp_byte_array *names, fp_text name) {
    if (!FP_TRY_RESERVE(names, name.size + 1))
        return false;
    memcpy(names->at + names->count, name.data, name.size);
    names->count += name.size;
    names->at[names->count++] = '\0';
    return true;
}

bool fp_members_add(fp_members *members, fp_text name, fp_member member) {
    if (!FP_TRY_RESERVE(members, 1) || !make_room_in_slots(members))
        return false;
    if (members->keeps_names && !keep_name(&members->names, fp_member_name(name)))
        return false;
    member.hash = fp_member_hash(name);
    members->at[members->count++] = member;
    *slot_of(members, member.hash) = (uint32_t)members->count;
    return true;
}

void fp_members_free(fp_members *members) {
    free(members->at);
    free(members->slots);
    free(members->names.at);
    *members = (fp_members){0};
}
