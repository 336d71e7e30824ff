badflow 1
# An extended query with an unknown mask, or too little room, is refused.
vary how outcome arguments = no_mask ok query_mask=0, mask refused query_mask=1,
	mask_of_other_header refused "query_mask=0x80000000 room=400", short refused room=231,
	empty refused room=0

q = query_device_ex $arguments
expect q result=$outcome
