/* FORWARD */
#include "table/parquet/feed.h"
