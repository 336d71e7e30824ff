badflow 1
# An MR has the keys that the kernel gave it last, and each serves only its own side.
needs virtual, write
vary commands = methods, no_ioctl
vary rereg = no, yes
when rereg=yes: needs rereg_mr

choose commands=$commands distinct_rkeys=yes rereg_new_keys=yes
open_device
a, b = pair
source = reg_mr pd=a
sink = reg_mr pd=b
when rereg=yes: rereg_mr source len=1024
when rereg=yes: rereg_mr sink access=local_write|remote_write
good = post a op=write sge=source:0:64 remote=sink:0
settle
bad = post a op=write sge=source:0:64 remote=sink:64:sink.lkey
settle
expect good status=success data=good
expect bad status=rem_access_err
