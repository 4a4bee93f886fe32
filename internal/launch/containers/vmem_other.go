//go:build !linux

package containers

func shrinkAddressSpace() {}
