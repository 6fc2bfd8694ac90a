/* FORWARD */
#include "lib/parquet/metadata.h"
