#include "platform/machine/condition_watch.hpp"
#include "platform/machine/cpus.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {
namespace {

std::string cpufreq_file(int cpu, std::string_view name) {
  return fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/{}", cpu, name);
}

TEST(Conditions, CoresOfNearlyOneSpeedAreOneCluster) {
  const TemporaryFolder root;
  const CpuSet cpus{0, 1, 2, 3, 4, 5, 6, 7};
  for (const int cpu : cpus) {
    const int speed = 1800 + (cpu >= 4 ? 600 + cpu : 0) + (cpu == 7 ? 600 : 0);
    root.write(fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/cpuinfo_max_freq", cpu),
               std::to_string(speed));
  }
  EXPECT_THAT(cpu_clusters(root.path(), cpus),
              ElementsAre(CpuSet{0, 1, 2, 3}, CpuSet{4, 5, 6}, CpuSet{7}));
}

TEST(Conditions, APhoneThatHeatsUp) {
  const TemporaryFolder root;
  const CpuSet all{0, 1, 2, 3, 4, 5, 6, 7};
  for (const int cpu : all) {
    const int top = cpu < 4 ? 1'800'000 : 2'400'000;
    root.write(cpufreq_file(cpu, "cpuinfo_max_freq"), std::to_string(cpu == 7 ? 3'000'000 : top));
    root.write(cpufreq_file(cpu, "scaling_cur_freq"), "1800000\n");
    root.write(cpufreq_file(cpu, "scaling_governor"), "schedutil\n");
  }
  int zone = 0;
  for (const auto& [type, value] : {std::pair("modem", "90000"),
                                    {"cpu-0", "41000"},
                                    {"cpu-1", "-273000"},
                                    {"cpu-hw-trip-0", "105000"}}) {
    root.write(fmt::format("sys/class/thermal/thermal_zone{}/type", zone), type);
    root.write(fmt::format("sys/class/thermal/thermal_zone{}/temp", zone++), value);
  }
  for (const auto& [name, text] :
       {std::pair("type", "Battery\n"), {"capacity", "83\n"}, {"status", "Charging\n"}}) {
    root.write(std::string("sys/class/power_supply/battery/") + name, text);
    root.write(std::string("sys/class/power_supply/a_pen/") + name,
               text == std::string("83\n") ? "5" : text);
  }
  root.write("sys/class/power_supply/a_pen/scope", "Device\n");

  Conditions conditions = standing_conditions(root.path(), all, {7});
  ConditionWatch watch(conditions, root.path(), false);
  root.write("sys/class/thermal/thermal_zone1/temp", "78500\n");
  root.write(cpufreq_file(7, "scaling_cur_freq"), "900000\n");
  watch.finish(0);

  ASSERT_EQ(conditions.clusters.size(), 3);
  EXPECT_EQ(cpu_set_text(conditions.clusters[1].cpus), "4-6");
  EXPECT_FALSE(conditions.clusters[1].mhz);
  const Cluster& prime = conditions.clusters[2];
  EXPECT_EQ(std::tuple(prime.governor, prime.top_mhz, prime.mhz->most, prime.mhz->last),
            std::tuple("schedutil", 3000, 1800, 900));
  EXPECT_EQ(std::tuple(conditions.celsius->first, conditions.celsius->most), std::tuple(41, 78.5));
  EXPECT_EQ(std::tuple(conditions.battery->percent, conditions.battery->status),
            std::tuple(83U, "charging"));
  EXPECT_FALSE(conditions.other_load());
}

TEST(Conditions, ThrottlingOnAParentGroupCountsOnlyDuringTheRun) {
  for (const bool is_v2 : {false, true}) {
    const TemporaryFolder root;
    const std::string parent = is_v2 ? "sys/fs/cgroup/pod/" : "sys/fs/cgroup/cpu/pod/";
    const char* stat = is_v2 ? "nr_throttled {}\nthrottled_usec {}000\n"
                             : "nr_throttled {}\nthrottled_time {}000000\n";
    root.write("proc/self/cgroup", is_v2 ? "0::/pod/app\n" : "2:cpu,cpuacct:/pod/app\n");
    root.write(parent + (is_v2 ? "cpu.max" : "cpu.cfs_quota_us"),
               is_v2 ? "200000 100000" : "200000");
    if (!is_v2) root.write(parent + "cpu.cfs_period_us", "100000\n");
    root.write(parent + "cpu.stat", fmt::format(fmt::runtime(stat), 100, 9000));
    Conditions conditions = standing_conditions(root.path(), {0}, {});
    ConditionWatch watch(conditions, root.path(), false);
    root.write(parent + "cpu.stat", fmt::format(fmt::runtime(stat), 103, 9250));
    watch.finish(0);
    EXPECT_EQ(conditions.cpu_quota, 2);
    EXPECT_EQ(conditions.throttling.value().periods, 3);
    EXPECT_NEAR(conditions.throttling->ms, 250, 1e-6);
    EXPECT_FALSE(conditions.celsius || conditions.battery || conditions.clusters[0].governor);
  }
}

TEST(Conditions, OnlyTheRunsCpusCountAsLoad) {
  const char* stat =
      "cpu  301 0 100 900 100 0 0 100 50 0\ncpu0 100 0 0 900 100 0 0 0 0 0\n"
      "cpu1 200 0 100 0 0 0 0 100 50 0\nprocs_running 2\n";
  EXPECT_NEAR(parse_cpu_times(stat, {1}).busy_s, 4, 1e-9);
  EXPECT_NEAR(parse_cpu_times(stat, {0, 1}).busy_s, 5.01, 1e-9);
  EXPECT_NEAR(parse_cpu_times(stat, {0}).idle_s, 10, 1e-9);
}

TEST(Conditions, AndroidsServices) {
  const std::string cached = "Cached temperatures:\n\tTemperature{mValue=99.0, mType=0, mName=A}\n";
  EXPECT_FALSE(parse_thermal_service(cached));
  const auto hottest = parse_thermal_service(
      cached +
      "Current temperatures from HAL:\n\tTemperature{mValue=61.0, mType=3, mName=skin, mStatus=0}\n"
      "\tTemperature{mValue=95.0, mType=0, mName=cpu-hw-trip-1, mStatus=0}\n"
      "\tTemperature{mValue=47.5, mType=0, mName=MID, mStatus=0}\n");
  EXPECT_EQ(std::tuple(hottest.value().sensor, hottest->celsius), std::tuple("MID", 47.5));
  const auto battery = parse_battery_service("  status: 3\n  level: 51\n  scale: 255\n");
  EXPECT_EQ(std::tuple(battery.value().percent, battery->status), std::tuple(20U, "discharging"));
  EXPECT_FALSE(parse_battery_service("Can't find service: battery\n"));
}

}  // namespace
}  // namespace ort_runner::test
