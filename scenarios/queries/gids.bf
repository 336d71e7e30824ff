badflow 1
# Each entry of the GID table is the one that the two queries of single entries give.
vary header sizes = ours "", longer room=48

t = query_gid_table $sizes
expect t result=ok table_count>=1
repeat t.table_count
	row = query_gid_table index=i $sizes
	entry = query_gid_ex port_num=row.gid_port index=row.gid_at $sizes
	plain = query_gid port_num=row.gid_port index=row.gid_at
	expect entry gid_prefix=row.gid_prefix gid_interface=row.gid_interface gid_kind=row.gid_kind
	expect plain gid_prefix=row.gid_prefix gid_interface=row.gid_interface
end
exact = query_gid_table entries=t.table_count $sizes
expect exact table_count=t.table_count
