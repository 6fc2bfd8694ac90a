/* The samplers of registry.mk. */
#include "lib/sampler/sampler.h"
#include "lib/util/error.h"
#include "registered.h"

#define DECLARE(name) extern const fp_sampler fp_##name##_sampler;
#define LIST(name) &fp_##name##_sampler,
FP_EACH_SAMPLER(DECLARE)
const fp_sampler *const fp_samplers[] = {FP_EACH_SAMPLER(LIST) NULL};

const fp_sampler *fp_sampler_find(const char *name, fp_error *error) {
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        if (fp_is_called((*each)->name, name) ||
            ((*each)->alias && fp_is_called((*each)->alias, name)))
            return *each;
    fp_nearest nearest = {.typed = fp_text_of(name)};
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_nearest_consider(&nearest, fp_text_of((*each)->name));
    fp_error_set(error, FP_BAD_ARGUMENT, "no sampler is called '%.100s'", name);
    fp_nearest_suggest(&nearest, "", error);
    for (const fp_sampler *const *each = fp_samplers; *each; each++)
        fp_error_append(error, "%s%s", each == fp_samplers ? "; there are: " : ", ", (*each)->name);
    return NULL;
}

bool fp_sampler_check_option(const fp_sampler *sampler, const char *name, const char *origin,
                             fp_error *error) {
    if (fp_option_find(sampler->options, name))
        return true;
    fp_error_set(error, FP_BAD_ARGUMENT, "the %s sampler does not take %s", sampler->name, origin);
    const char *separator = "; it is for -s ";
    for (const fp_sampler *const *other = fp_samplers; *other; other++) {
        if (!fp_option_find((*other)->options, name))
            continue;
        fp_error_append(error, "%s%s", separator, (*other)->name);
        separator = ", ";
    }
    return false;
}
