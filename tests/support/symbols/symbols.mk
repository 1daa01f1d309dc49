# The tests of probes compile programs in four languages, and read Debian's debug file of libc.

CHECK_PACKAGES += systemtap-sdt-dev libc6-dbg golang-go rustc
