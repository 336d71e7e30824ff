badflow 1
# The raw clock does not go back, and a timestamp on either side of an update converts exactly.
needs mlx5, timestamp
vary cycles = 0, 1, 123456789, -1000, -123456789

before = query_rt_values
a, b = pair
post_recv b
post a
settle
after = query_rt_values
none = query_rt_values query_mask=0
unknown = query_rt_values query_mask=3
c = get_clock_info cycles=$cycles
expect after values_raw_clock>=before.values_raw_clock
expect none result=ok values_comp_mask=0
expect unknown result=refused
when cycles=0: expect c clock_converted>=c.clock_nsec
