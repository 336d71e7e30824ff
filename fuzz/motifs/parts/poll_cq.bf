badflow 1
# Some way to take completions from the CQ `q`.
vary how needs = session cq_ex, poll "", settle ""
vary next = none, once, often
vary count = 1, 2, $few, 64

when how=session: start_poll q
when how=session next=once: next_poll q
when how=session next=often: repeat $few: next_poll q
when how=session: end_poll q
when how=poll: poll q count=$count
when how=settle: settle
