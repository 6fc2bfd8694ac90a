/* FORWARD */
#include "lib/parquet/spec.h"
