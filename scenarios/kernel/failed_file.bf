badflow 1
# A query that cannot open one of its files in sysfs leaves nothing behind, and works the next time.
needs virtual
vary call = query_pkey, get_pkey_index, query_gid, query_gid_ex, query_gid_table

choose commands=wrapped
open_device
choose fail_file=1 fail_errno=eio
refused = $call
repeat 3
  choose fail_file=i+2
  $call
end
choose fail_file=0
again = $call
expect refused result=refused
expect again result=ok
