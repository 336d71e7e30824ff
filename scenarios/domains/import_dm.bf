badflow 1
# Imported device memory holds the bytes of the first handle, and either can free it.
needs import, dm, loopback
vary where args = same_context "", other_context context=copy
vary destroyer other = first second, second first

choose dm_start=3
when where=other_context: copy = import_device
first = alloc_dm len=128
second = import_dm first $args
host = reg_mr
copy_to_dm first offset=64 bytes=host:0:64
copy_from_dm second offset=64 bytes=host:1024:64
beyond = copy_from_dm second offset=68 len=64
expect_bytes host:1024:64 same_as=host:0
expect beyond result=refused
registered = reg_dm_mr second
busy = destroy $destroyer
destroy registered
gone = destroy $destroyer
unimport $other
expect busy result=refused
expect gone result=ok
