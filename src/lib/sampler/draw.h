/* FORWARD */
#include "lib/sampler/plan.h"
