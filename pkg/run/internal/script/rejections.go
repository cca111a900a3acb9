package script

import (
	"reflect"
	"unsafe"

	"modernc.org/libc"
	"modernc.org/libquickjs"
	"modernc.org/quickjs"
)

// trackRejections has the engine call the prelude's method on each promise that is rejected with no handler, and again
// if it gets one. Without that, an error in an async function that nothing awaits would vanish.
//
// QuickJS has the hook, but its Go wrapper does not offer it, so the runtime is read from a private field.
func trackRejections(vm *quickjs.VM) error {
	method, err := vm.NewAtom("toggleUnhandled")
	if err != nil {
		return err
	}
	runtime := reflect.ValueOf(vm).Elem().FieldByName("runtime").Elem().FieldByName("cRuntime").Uint()
	hook := *(*uintptr)(unsafe.Pointer(&onRejection))
	libquickjs.XJS_SetHostPromiseRejectionTracker(nil, uintptr(runtime), hook, uintptr(method))
	return nil
}

var onRejection = func(tls *libc.TLS, ctx uintptr, promise, _ libquickjs.TJSValue, _ int32, method uintptr) {
	result := libquickjs.XJS_Invoke(tls, ctx, promise, libquickjs.TJSAtom(method), 0, 0)
	libquickjs.XFreeValue(tls, ctx, result)
}
