/* FORWARD */
#include "lib/parquet/leaf.h"
