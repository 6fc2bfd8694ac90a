/* The build turns each line of registry.mk into an FP_SAMPLER(name) in samplers.inc. */
#include "sample/sampler.h"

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
    fp_buffer names = {0};
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_put_format(&names, "%s%s", names.size ? ", " : "", (*each)->name);
    fp_error_set(error, FP_FATAL, "no sampler is called '%.100s'; there are: %s", name,
                 fp_buffer_string(&names));
    fp_buffer_free(&names);
    return NULL;
}
