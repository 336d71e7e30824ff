badflow 1
# A key's tag wraps within its byte, and masks and flow labels convert bit by bit.

repeat 258: convert inc_rkey input=i+0x12345600
last = convert inc_rkey input=2^32-1
repeat 31: convert is_qpt_supported input=0x5a5a1234 index=i
repeat 300: convert flow_label_to_udp_sport input=i*14321
expect last output=0xffffff00
