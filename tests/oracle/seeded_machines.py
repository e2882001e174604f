"""Made-up machines with two sockets, whose sysfs has every PMU that their CPU's metrics name.

These files are written apart from ctrstat's own models of PMUs, so that they can check them.
"""

from dataclasses import dataclass
from pathlib import Path

Files = dict[str, str]

DEVICES = "sys/bus/event_source/devices"
CPUS = "sys/devices/system/cpu"
SOCKETS = 2
CORES_IN_SOCKET = 2


@dataclass(frozen=True)
class Cpu:
    name: str  # as --pmu takes it
    architecture: str  # Debian's name
    cpuid: str  # as PERF_CPUID takes it
    slots: int = 0  # in a cycle, on a core with Intel's top-down register or Arm's caps/slots
    core_pmus: tuple[str, ...] = ("cpu",)

    @property
    def is_intel(self) -> bool:
        return self.cpuid.startswith("GenuineIntel")


def intel(name: str, model: str, slots: int = 0, *small_cores: str) -> Cpu:
    core_pmus = ("cpu_core", *small_cores) if small_cores else ("cpu",)
    return Cpu(name, "amd64", f"GenuineIntel-{model}", slots, core_pmus)


def neoverse(name: str, midr: int, slots: int) -> Cpu:
    return Cpu(name, "arm64", f"0x{midr:016x}", slots, ("armv8_pmuv3_0",))


CPU_LIST = [
    intel("hsw", "6-3C-3"),
    intel("hsw_ep", "6-3F-2"),
    intel("bdw", "6-3D-4"),
    intel("bdw_ep", "6-4F-1"),
    intel("bdw-de", "6-56-3"),
    intel("skl", "6-5E-3"),
    intel("skx", "6-55-4"),
    intel("clx", "6-55-7"),
    intel("icl", "6-7E-5", 5),
    intel("tgl", "6-8C-1", 5),
    intel("rkl", "6-A7-1", 5),
    intel("icx", "6-6A-6", 5),
    intel("spr", "6-8F-8", 6),
    intel("emr", "6-CF-2", 6),
    intel("gnr", "6-AD-1", 6),
    intel("adl_n", "6-BE-0"),
    intel("srf", "6-AF-3"),
    intel("grr", "6-B6-4"),
    intel("cwf", "6-DD-1"),
    intel("adl", "6-97-2", 6, "cpu_atom"),
    intel("mtl", "6-AA-4", 6, "cpu_atom"),
    intel("lnl", "6-BD-1", 8, "cpu_atom"),
    intel("arl", "6-C6-2", 8, "cpu_atom"),
    intel("ptl", "6-CC-2", 8, "cpu_atom"),
    intel("nvl", "18-1-0", 8, "cpu_atom"),
    Cpu("zen4", "amd64", "AuthenticAMD-25-11-1"),
    Cpu("zen5", "amd64", "AuthenticAMD-26-2-1"),
    Cpu("zen6", "amd64", "AuthenticAMD-26-50-0"),
    neoverse("arm_n1", 0x413FD0C1, 0),
    neoverse("arm_v1", 0x411FD401, 8),
    neoverse("arm_n2", 0x410FD490, 5),
    neoverse("arm_n2_r0p3", 0x410FD493, 5),
    neoverse("arm_v2", 0x410FD4F1, 8),
    neoverse("arm_n3", 0x410FD8E0, 5),
    neoverse("arm_v3", 0x410FD830, 10),
    Cpu("power9", "ppc64el", "0x004e1202"),
    Cpu("power10", "ppc64el", "0x00800200"),
]
CPU_NAMED = {cpu.name: cpu for cpu in CPU_LIST}

TOPDOWN_EVENTS = (
    "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound".split()
)
X86_FORMATS = "event=config:0-7 umask=config:8-15 edge=config:18 inv=config:23 cmask=config:24-31"


def entries(directory: str, words: str) -> Files:
    """Makes a file in the directory of each word NAME=CONTENT."""
    pairs = (word.split("=", 1) for word in words.split())
    return {f"{directory}/{name}": content for name, content in pairs}


def pmu(formats: str, events: str = "") -> Files:
    return entries("format", formats) | entries("events", events)


def intel_core(cpu: Cpu, name: str) -> Files:
    formats = f"""{X86_FORMATS} umask=config:8-15,40-47 any=config:21 in_tx=config:32
        in_tx_cp=config:33 eq=config:36 offcore_rsp=config1:0-63 ldlat=config1:0-15
        frontend=config1:0-23"""
    events = "cpu-cycles=event=0x3c instructions=event=0xc0 ref-cycles=event=0x00,umask=0x03"
    if cpu.name in ("skx", "spr"):
        events += """ cycles-t=event=0x3c,in_tx=1 cycles-ct=event=0x3c,in_tx=1,in_tx_cp=1
            tx-start=event=0xc9,umask=0x1"""
    if cpu.name == "skx":
        events += " el-start=event=0xc8,umask=0x1"
    if cpu.slots and name != "cpu_atom":
        events += " slots=event=0x00,umask=0x4"
        for index, event in enumerate(TOPDOWN_EVENTS[: 4 if cpu.slots == 5 else 8]):
            events += f" topdown-{event}=event=0x00,umask={0x80 + index:#x}"
    return pmu(formats, events)


def core_pmu(cpu: Cpu, name: str) -> Files:
    if cpu.is_intel:
        return intel_core(cpu, name)
    if cpu.architecture == "arm64":
        return pmu("event=config:0-15") | {"caps/slots": f"{cpu.slots:#010x}"}
    if cpu.architecture == "ppc64el":
        return pmu("event=config:0-59")
    return pmu(
        f"{X86_FORMATS} event=config:0-7,32-35", "cpu-cycles=event=0x76 instructions=event=0xc0"
    )


def intel_uncore() -> dict[str, Files]:
    """Returns the servers' PMUs. A family that has several boxes gets two."""
    common = (
        "event=config:0-7 umask=config:8-15,32-63 edge=config:18 inv=config:23 thresh=config:24-31"
    )
    iio = f"{common} umask=config:8-15 ch_mask=config:36-47 fc_mask=config:48-50"
    cha = f"""{common} filter_rem=config1:32 filter_loc=config1:33 filter_nm=config1:36
        filter_not_nm=config1:37 filter_opc0=config1:41-50 filter_opc1=config1:51-60"""
    families = dict.fromkeys(("imc", "m2m", "upi"), common) | {"cha": cha, "iio": iio}
    pmus = {
        f"uncore_{family}_{box}": pmu(formats)
        for family, formats in families.items()
        for box in (0, 1)
    }
    pmus["uncore_pcu"] = pmu(common)
    energy = " ".join(
        f"energy-{name}=event={code} energy-{name}.unit=Joules "
        f"energy-{name}.scale=2.3283064365386962890625e-10"
        for name, code in (("pkg", 2), ("ram", 3))
    )
    pmus["power"] = pmu("event=config:0-7", energy)
    for name, states in (("cstate_core", (1, 3, 6, 7)), ("cstate_pkg", (2, 3, 6, 7))):
        events = " ".join(f"c{state}-residency=event={code}" for code, state in enumerate(states))
        pmus[name] = pmu("event=config:0-63", events)
    return pmus


def amd_uncore() -> dict[str, Files]:
    l3 = """event=config:0-7 umask=config:8-15 coreid=config:42-44 enallslices=config:46
        enallcores=config:47 sliceid=config:48-50 threadmask=config:56-57"""
    umc = "event=config:0-7 rdwrmask=config:8-9"
    fabric = "event=config:0-7,32-37 umask=config:8-15,24-27"
    caches = ("mem_iommu_tlb_pte", "mem_iommu_tlb_pde", "int_dte")
    sources = [f"{cache}_{outcome}" for cache in caches for outcome in ("hit", "mis")]
    iommu = pmu(
        "csource=config:0-7",
        " ".join(f"{name}=csource={code}" for code, name in enumerate(sources, 1)),
    )
    controllers = {f"amd_umc_{box}": pmu(umc) for box in (0, 1)}
    return {"amd_l3": pmu(l3), "amd_df": pmu(fabric), "amd_iommu_0": iommu} | controllers


def hypervisor_pmu(events: list[str]) -> Files:
    """Returns POWER's hv_24x7, whose events the firmware names. Their offsets here are made up."""
    formats = """domain=config:0-3 chip=config:16-31 core=config:16-31 offset=config:32-63
        lpar=config1:0-15"""
    words = (
        f"{name}=domain=0x1,offset={8 * (index + 1):#x},chip=?,lpar=0x0"
        for index, name in enumerate(events)
    )
    return pmu(formats, " ".join(words)) | entries(
        "interface", f"sockets={SOCKETS} chipspersocket=1 coresperchip=2"
    )


def cpuinfo(cpu: Cpu) -> str:
    fields: dict[str, object]
    if cpu.architecture == "ppc64el":
        fields = {"cpu": f"{cpu.name.upper()}, altivec supported", "platform": "pSeries"}
    elif cpu.architecture == "arm64":
        midr = int(cpu.cpuid, 16)
        fields = {
            "CPU implementer": hex(midr >> 24),
            "CPU variant": hex(midr >> 20 & 0xF),
            "CPU part": hex(midr >> 4 & 0xFFF),
            "CPU revision": midr & 0xF,
        }
    else:
        vendor, family, model, stepping = cpu.cpuid.split("-")
        fields = {
            "vendor_id": vendor,
            "cpu family": family,
            "model": int(model, 16),
            "model name": f"Made-up {cpu.name} @ 2.00GHz",
            "stepping": int(stepping, 16),
        }
    return "\n".join(f"{key}\t: {value}" for key, value in ({"processor": 0} | fields).items())


def topology(threads: int) -> Files:
    """Numbers the CPUs as x86 does: the second threads follow all the first ones."""
    cores = SOCKETS * CORES_IN_SOCKET
    numbers = range(cores * threads)
    files = entries(
        CPUS, " ".join(f"{name}=0-{numbers[-1]}" for name in ("online", "present", "possible"))
    )
    files[f"{CPUS}/smt/active"] = str(int(threads > 1))
    for number in numbers:
        core = number % cores
        socket = core // CORES_IN_SOCKET
        siblings = ",".join(str(other) for other in numbers if other % cores == core)
        package = ",".join(
            str(other) for other in numbers if other % cores // CORES_IN_SOCKET == socket
        )
        files |= entries(
            f"{CPUS}/cpu{number}/topology",
            f"""physical_package_id={socket} die_id=0 core_id={core % CORES_IN_SOCKET}
            core_cpus_list={siblings} thread_siblings_list={siblings}
            package_cpus_list={package} die_cpus_list={package}""",
        )
        files[f"sys/devices/system/node/node{socket}/cpulist"] = package
    return files


def write_machine(
    root: Path, cpu: Cpu, threads: int, hypervisor_events: list[str]
) -> dict[str, int]:
    """Writes the machine's sys and proc directories, and returns the type of each core PMU."""
    pmus = {name: core_pmu(cpu, name) for name in cpu.core_pmus}
    numbers = range(SOCKETS * CORES_IN_SOCKET * threads)
    if cpu.core_pmus != ("cpu",):
        for index, name in enumerate(cpu.core_pmus):
            pmus[name]["cpus"] = ",".join(map(str, numbers[index :: len(cpu.core_pmus)]))

    uncore = {"hv_24x7": hypervisor_pmu(hypervisor_events)} if hypervisor_events else {}
    if cpu.architecture == "amd64":
        pmus["msr"] = pmu(
            "event=config:0-63", "tsc=event=0 aperf=event=1 mperf=event=2 smi=event=4"
        )
        uncore = intel_uncore() if cpu.is_intel else amd_uncore()
    for name, contents in uncore.items():
        step = 1 if name == "cstate_core" else CORES_IN_SOCKET
        pmus[name] = contents | {
            "cpumask": ",".join(map(str, range(0, SOCKETS * CORES_IN_SOCKET, step)))
        }

    types = {
        name: 4 if name in ("cpu", "cpu_core") else 10 + index for index, name in enumerate(pmus)
    }
    files = topology(threads) | entries(
        DEVICES, "software/type=1 tracepoint/type=2 breakpoint/type=5"
    )
    files |= entries("proc/sys/kernel", "perf_event_paranoid=-1 nmi_watchdog=0")
    files["proc/cpuinfo"] = cpuinfo(cpu)
    if cpu.is_intel and threads > 1:
        files["sys/firmware/acpi/tables/NFIT"] = ""  # for both sides of #has_pmem
    for name, contents in pmus.items():
        files |= {
            f"{DEVICES}/{name}/{path}": text
            for path, text in (contents | {"type": str(types[name])}).items()
        }
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"{text}\n")
    for name in pmus:
        (root / "sys/devices" / name).symlink_to(root / DEVICES / name)
    return {name: types[name] for name in cpu.core_pmus}
