#include "dataset/input/listing.h"

#include "lib/io/registry.h"
#include "lib/remote/remote.h"

static void put_members(const fp_members *members, fp_buffer *listing) {
    const char *name = (const char *)members->names.at;
    for (size_t i = 0; i < members->count; i++, name += strlen(name) + 1) {
        const fp_member *member = &members->at[i];
        if (member->is_alias || fp_members_find(members, member->hash) != member)
            continue;
        fp_put(listing, member, sizeof *member);
        fp_put(listing, name, strlen(name) + 1);
    }
}

void fp_list_archive(const char *path, fp_access access, fp_buffer *listing) {
    fp_error fault = {0};
    fp_members members = {.keeps_names = true};
    fp_source archive;
    fp_listed listed = {0};
    access.is_archive = true;
    if (fp_open_path(access, path, &archive, &fault)) {
        fp_version_label label;
        archive.storage->label(&archive, &label);
        listed.label_hash = fp_label_hash(&label);
        listed.version = archive.version;
        if (fp_archive_format_of(fp_text_of(path))->read_members(&archive, &members, &fault))
            fault.cause = FP_OK;
        fp_source_close(&archive);
    }
    fp_remote_is_down(access.remote, &fault);
    listing->size = 0;
    fp_put(listing, &fault, sizeof fault);
    fp_put(listing, &listed, sizeof listed);
    put_members(&members, listing);
    fp_members_free(&members);
}

void fp_listing_take_head(fp_text *listing, fp_error *fault, fp_listed *archive) {
    memcpy(fault, listing->data, sizeof *fault);
    memcpy(archive, listing->data + sizeof *fault, sizeof *archive);
    *listing = fp_text_after(*listing, sizeof *fault + sizeof *archive);
}

bool fp_listing_take_member(fp_text *listing, fp_text *name, fp_member *member) {
    if (!listing->size)
        return false;
    memcpy(member, listing->data, sizeof *member);
    *name = fp_text_of(listing->data + sizeof *member);
    *listing = fp_text_after(*listing, sizeof *member + name->size + 1);
    return true;
}
