badflow 1
# A query whose command or allocation fails says so, leaves nothing behind, and works the next time.
needs model
vary call = query_device, query_device_ex, query_port, query_gid, query_gid_ex, query_gid_table,
	query_pkey, list_devices
vary what = command, alloc, file
omit what=alloc call!=list_devices
omit what=file call!=list_devices|query_pkey
omit what=command call=query_pkey|list_devices
vary nth = 1..4
omit what=command nth!=1
when what!=alloc: needs virtual

choose fail_$what=$nth
first = $call
choose fail_$what=0
second = $call
when what=command: expect first result=refused
expect second result=ok
