/* The build turns each line of registry.mk into an FP_SAMPLER(name) in samplers.inc. */
#include "lib/sampler/sampler.h"
#include "lib/util/nearest.h"

#define FP_SAMPLER(name) extern const fp_sampler fp_##name##_sampler;
#include "samplers.inc"
#undef FP_SAMPLER

const fp_sampler *const fp_samplers[] = {
#define FP_SAMPLER(name) &fp_##name##_sampler,
#include "samplers.inc"
    NULL,
};

static bool is_called(const char *name, const char *given) {
    for (; *name && (*name == *given || (*name == '-' && *given == '_')); name++)
        given++;
    return !*name && !*given;
}

const fp_sampler *fp_sampler_find(const char *name, fp_error *error) {
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        if (is_called((*each)->name, name) || ((*each)->alias && is_called((*each)->alias, name)))
            return *each;
    fp_nearest nearest = {.typed = fp_text_of(name)};
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_nearest_offer(&nearest, fp_text_of((*each)->name));
    fp_error_set(error, FP_FATAL, "no sampler is called '%.100s'", name);
    fp_nearest_suggest(&nearest, "", error);
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_error_append(error, "%s%s", each == fp_samplers ? "; there are: " : ", ", (*each)->name);
    return NULL;
}
