# shellcheck shell=bash disable=SC2154  # check.sh comes first
# A real Slurm of two nodes on loopback, with all its files in the scratch folder. It needs root, and
# network and PID namespaces of its own, with which it ends.

start_slurm() {
	local home=$scratch/slurm node
	PATH=$PATH:/usr/sbin
	mkdir -p "$home"/{state,one,two}
	ip link set lo up && ip address add 127.0.0.2/8 dev lo
	head -c 128 /dev/urandom >"$home/key" && chmod 600 "$home/key"
	munged --force --key-file "$home/key" --socket "$home/munge" --pid-file "$home/munge.pid" \
		--log-file "$home/munge.log" --seed-file "$home/munge.seed" 2>/dev/null
	export SLURM_CONF=$home/slurm.conf
	cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
MpiDefault=none
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/%n
SlurmctldPidFile=$home/control.pid
SlurmdPidFile=$home/%n.pid
SlurmctldLogFile=$home/control.log
SlurmdLogFile=$home/%n.log
NodeName=one NodeHostname=one NodeAddr=127.0.0.1 Port=17001
NodeName=two NodeHostname=two NodeAddr=127.0.0.1 Port=17002
PartitionName=all Nodes=one,two Default=YES
END
	slurmctld
	for node in one two; do
		slurmd -N "$node"
	done
	eventually nodes_are_idle
}

nodes_are_idle() {
	[ "$(sinfo -h -t idle -o %D)" = 2 ]
}

queue_is_empty() {
	[ -z "$(squeue -h)" ]
}

# requeue JOB: Slurm would hold it back for two minutes.
# Slurm revokes the credential of a job that starts again within the same second.
requeue() {
	scontrol requeue "$1" && eventually is_pending "$1" && scontrol update "JobId=$1" StartTime=now+2
}

is_pending() {
	[ "$(squeue -h -j "$1" -o %T)" = PENDING ]
}
