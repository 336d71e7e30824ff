badflow 1
# A pair from raw commands whose answers and events come through channels.
weight 1
needs devx
vary channel = event_channel, cookie_channel
vary by_fd weight = no 2, yes 1

a, b = pair type=devx
answers = create_devx devx_object=cmd_comp
events = create_devx devx_object=$channel
subscribe_devx events devx_queue=b devx_cookie=7 by_eventfd=$by_fd
repeat $few: devx_query a cmd_comp=answers devx_cookie=i
include failing_request
repeat $few: read_devx answers
settle
repeat 2: read_devx events
