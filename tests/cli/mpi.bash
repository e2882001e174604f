# For tests that run a real Open MPI. Load it after helper.

# mpirun listens on every address whatever it is told, so it gets a network with only loopback.
local_mpi() {
    PATH+=:/usr/lib64/openmpi/bin:/usr/sbin
    need user mpirun ip
    via=(unshare -n sh -ec 'ip link set lo up; exec "$@"' sh)
    has root || via=(unshare -r "${via[@]:1}")
    "${via[@]}" true || skip "this user may not make a network namespace"
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 TMPDIR=$PWD
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export OMPI_MCA_oob_tcp_if_include=lo PRTE_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,tcp
    export PMIX_MCA_ptl_tcp_if_include=lo OMPI_MCA_plm_rsh_agent=false
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
    export HWLOC_COMPONENTS=-gl,-opencl
}
