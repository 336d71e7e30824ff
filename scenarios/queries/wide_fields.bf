badflow 1
# A 64-bit field of a DevX command is big-endian, and leaves its neighbours alone.

repeat 4
	convert devx_set64 input=0x01020304 index=i
	convert devx_get64 input=0xfffffffd index=i
end
stored = convert devx_set64 input=0xffffffff index=1
read = convert devx_get64 input=16 index=1
expect stored output=0xfffffffd
expect read output=55
