#include "python/interpreter.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/util/clock.h"

/* From Python's stable ABI. The interpreter that loads this library has them, so one build serves
 * every version, and needs none of Python's headers. */
typedef struct PyObject PyObject;
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
int PyErr_CheckSignals(void);
void PyErr_Fetch(PyObject **type, PyObject **value, PyObject **traceback);
void PyErr_Restore(PyObject *type, PyObject *value, PyObject *traceback);
PyObject *PyObject_CallFunction(PyObject *function, const char *format, ...);
long long PyLong_AsLongLong(PyObject *number);
void Py_DecRef(PyObject *object);

/* Taking the GIL can mean a wait of 5 ms for another thread, so it must be rare. */
static const double seconds_between_checks = 0.05;

typedef struct {
    PyObject *type, *value, *traceback;
} exception;

static _Thread_local exception kept;
static _Thread_local double last_check;

static void keep_any_exception(void) {
    PyErr_Fetch(&kept.type, &kept.value, &kept.traceback);
}

/* Python runs handlers only on that thread. */
static bool is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

bool fp_python_heartbeat(void *unused) {
    double now = fp_now();
    if (kept.type || now - last_check < seconds_between_checks)
        return !kept.type;
    last_check = now;
    if (!is_main_thread())
        return true;
    int state = PyGILState_Ensure();
    if (PyErr_CheckSignals())
        keep_any_exception();
    PyGILState_Release(state);
    return !kept.type;
}

/* The handlers run first, so that their exceptions are not taken for the file's. */
int64_t fp_python_read_at(void *function, int64_t position, void *data, size_t size) {
    if (kept.type)
        return -ECANCELED;
    int state = PyGILState_Ensure();
    PyObject *result = NULL;
    if (!PyErr_CheckSignals())
        result =
            PyObject_CallFunction(function, "LKK", (long long)position,
                                  (unsigned long long)(uintptr_t)data, (unsigned long long)size);
    int64_t got = result ? PyLong_AsLongLong(result) : 0;
    Py_DecRef(result);
    keep_any_exception();
    PyGILState_Release(state);
    return kept.type ? -ECANCELED : got;
}

void fp_python_raise(void) {
    exception raised = kept;
    kept = (exception){0};
    if (raised.type)
        PyErr_Restore(raised.type, raised.value, raised.traceback);
}
