badflow 1
# A query of GIDs with a bad port, index, flag or count is refused, and an empty entry reads as zeros.
vary how call = port_0 "query_gid port_num=0", next_port "query_gid port_num=dev.ports+1",
	index "query_gid index=p.port_gid_tbl_len", negative "query_gid index=-1",
	entry_port "query_gid_ex port_num=dev.ports+1", entry_flags "query_gid_ex query_mask=1",
	entry_index "query_gid_ex index=p.port_gid_tbl_len",
	table_flags "query_gid_table query_mask=1", no_entries "query_gid_table entries=0",
	too_few "query_gid_table entries=t.table_count-1"

p = query_port
t = query_gid_table
q = $call
expect q result=refused
last = query_gid index=p.port_gid_tbl_len-1
query_gid_ex index=p.port_gid_tbl_len-1
expect last result=ok
