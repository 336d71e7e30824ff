badflow 1
# A later completion has a later time, by the device's clock and by the wall's.
needs timestamp, cq_ex
vary clock readers = device timestamp, wall wallclock, both "timestamp|wallclock"

queue = create_cq readers=$readers
a, b = pair cq=queue
repeat 2: post_recv b
first = post a
settle
second = post a
settle
when clock!=wall: expect second timestamp>first.timestamp
when clock!=device: expect second wallclock>first.wallclock if=virtual
when clock=both: expect second wallclock=second.converted if=virtual
