badflow 1
# Some way to let the device run, or none.
vary pause weight = none 1, settle 2, step 1, no_poll 1, poll 2
vary qp = a, b

when pause=settle: settle
when pause=step: step
when pause=no_poll: settle poll=no
when pause=poll: poll $qp
