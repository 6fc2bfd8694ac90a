/* FORWARD */
#include "lib/parquet/page.h"
