/* FORWARD */
#include "table/parquet/write.h"
