/* FORWARD */
#include "job/journal/shards.h"
