#include "python/interpreter.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/util/clock.h"

/* From Python's stable ABI. The interpreter that loads this library has them, so one build serves
 * every version, and needs none of Python's headers. */
int Py_IsInitialized(void);
void *PyEval_SaveThread(void);
void PyEval_RestoreThread(void *thread);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
int PyErr_CheckSignals(void);
void PyErr_Fetch(PyObject **type, PyObject **value, PyObject **traceback);
void PyErr_Restore(PyObject *type, PyObject *value, PyObject *traceback);
PyObject *PyObject_CallFunction(PyObject *function, const char *format, ...);
PyObject *PyErr_NoMemory(void);
PyObject *PyObject_CallObject(PyObject *function, PyObject *arguments);
int PyObject_IsTrue(PyObject *object);
long long PyLong_AsLongLong(PyObject *number);
void *PyLong_AsVoidPtr(PyObject *number);
PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
void *PyCapsule_GetPointer(PyObject *capsule, const char *name);
PyObject *Py_BuildValue(const char *format, ...);
void Py_IncRef(PyObject *object);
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

/* What a capsule holds. */
typedef struct {
    void *object;
    void (*free_object)(void *);
    PyObject *parent;
} ownership;

/* While Python shuts down, a daemon thread may still be using the object, so it stays. */
static void end_ownership(PyObject *capsule) {
    ownership *owned = PyCapsule_GetPointer(capsule, NULL);
    if (Py_IsInitialized()) {
        if (owned->object) {
            void *thread = PyEval_SaveThread();
            owned->free_object(owned->object);
            PyEval_RestoreThread(thread);
        }
        Py_DecRef(owned->parent);
    }
    free(owned);
}

PyObject *fp_python_own(PyObject *make, PyObject *arguments, void (*free_object)(void *),
                        PyObject *parent) {
    ownership *owned = malloc(sizeof *owned);
    PyObject *capsule = owned ? PyCapsule_New(owned, NULL, end_ownership) : NULL;
    if (!capsule) {
        free(owned);
        return PyErr_NoMemory();
    }
    Py_IncRef(parent);
    *owned = (ownership){.free_object = free_object, .parent = parent};

    PyObject *address = PyObject_CallObject(make, arguments);
    if (address && PyObject_IsTrue(address))
        owned->object = PyLong_AsVoidPtr(address);
    PyObject *pair = address ? Py_BuildValue("OO", address, capsule) : NULL;
    Py_DecRef(address);
    Py_DecRef(capsule);
    return pair;
}

void fp_python_disown(PyObject *capsule) {
    ownership *owned = PyCapsule_GetPointer(capsule, NULL);
    owned->object = NULL;
    owned->parent = NULL;
}
