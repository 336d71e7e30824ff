badflow 1
# A P_Key is found where the table has it, and there is none beyond the table or its ports.
needs !iwarp

repeat dev.pkeys
	k = query_pkey index=i
	f = get_pkey_index pkey=k.pkey_value
	expect f found_index<=i
end
beyond = query_pkey index=dev.pkeys
negative = query_pkey index=-1
no_port = query_pkey port_num=dev.ports+1
nowhere = get_pkey_index port_num=0
get_pkey_index pkey=0x1234
expect beyond result=refused
expect negative result=refused
expect no_port result=refused
expect nowhere result=refused
