#include "framepick.h"

const char *fp_version(void) {
    return PACKAGE_VERSION;
}
