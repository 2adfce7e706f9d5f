#include "result/json/result_json.hpp"

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "result/json/field_guide.hpp"
#include "result/json/json_text.hpp"
#include "result/json/upgrade.hpp"
#include "spec/settings_json.hpp"

namespace ort_runner {
namespace {

// JSON readers hold whole numbers exactly up to here.
constexpr double kLargestWhole = 0x1p53;

template <class T>
concept MayBeNull = kIsA<T, std::optional> || kIsA<T, Reading>;

template <class T>
concept HasFields = Described<T> && !std::is_same_v<T, Case>;

std::string path_of(const std::string& owner, std::string_view key) {
  return owner.empty() || key.empty() ? owner + std::string(key) : fmt::format("{}.{}", owner, key);
}

// `path` starts at the run, whose `reasons` it adds to.
template <class T>
Json written(const T& value, const std::string& path, Json& reasons);

template <class T>
Json written_fields(const T& value, const std::string& path, Json& reasons) {
  constexpr bool kIsRun = std::is_same_v<T, Run>;
  Json json = Json::object();
  Json own = Json::object();
  for_each_member(value, [&](const FieldInfo& field, const auto& member) {
    Json part = written(member, path_of(kIsRun ? "" : path, field.key), kIsRun ? own : reasons);
    if (*field.key == '\0') {
      for (const auto& [key, inner] : part.items()) json[key] = std::move(inner);
    } else if (!part.is_null() || !field.is_left_out_if_null) {
      json[field.key] = std::move(part);
    }
  });
  if (kIsRun) json["unavailable"] = std::move(own);
  return json;
}

template <class T>
Json written(const T& value, const std::string& path, Json& reasons) {
  if constexpr (MayBeNull<T>) {
    if constexpr (kIsA<T, Reading>) {
      if (!value) reasons[path] = value.reason;
    }
    return value ? written(*value, path, reasons) : Json();
  } else if constexpr (kIsA<T, std::vector>) {
    Json::array_t list;
    list.reserve(value.size());
    const std::string of_items = path + "[]";
    for (const auto& item : value) list.push_back(written(item, of_items, reasons));
    return list;
  } else if constexpr (std::is_same_v<T, Measurement>) {
    return std::visit([&](const auto& held) { return written(held, path, reasons); }, value);
  } else if constexpr (HasFields<T>) {
    return written_fields(value, path, reasons);
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, Count>) {
    const bool is_whole = value.value >= 0 && value.value < kLargestWhole;
    return is_whole ? Json(static_cast<std::uint64_t>(value.value)) : Json(value.value);
  } else if constexpr (std::is_same_v<T, WarningCode>) {
    return value.name();
  } else if constexpr (std::is_same_v<T, SettingValue>) {
    return Json::parse(value.json);
  } else {
    return value;
  }
}

template <class T>
Json written(const T& value) {
  Json reasons;
  return written(value, "", reasons);
}

// Whether each number in `json` can be read as the integer that a T has in its place.
template <class T>
bool has_room_for(const Json& json) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    if (!json.is_number()) return json.is_null();
    const double number = json;
    const bool is_exact = json.is_number_integer() && sizeof(T) == sizeof(std::int64_t);
    const double end = std::min(kLargestWhole, static_cast<double>(std::numeric_limits<T>::max()));
    return (std::is_signed_v<T> || number >= 0) && (is_exact || std::abs(number) < end);
  } else if constexpr (kIsA<T, std::optional>) {
    return has_room_for<typename T::value_type>(json);
  } else if constexpr (kIsA<T, std::vector>) {
    return std::all_of(json.begin(), json.end(), has_room_for<typename T::value_type>);
  } else if constexpr (kIsA<T, std::map>) {
    return std::all_of(json.begin(), json.end(), has_room_for<typename T::mapped_type>);
  } else if constexpr (std::is_same_v<T, Case>) {
    const Case example;
    bool has_room = true;
    for_each_setting(example, [&]<class Member>(const Setting& row, const Member&) {
      has_room = has_room && (!json.contains(row.key) || has_room_for<Member>(json.at(row.key)));
    });
    return has_room;
  } else {
    return true;
  }
}

// Throws Malformed or Json::exception.
template <class T>
void read_into(T& value, const Json& json, const std::string& path, const Json& reasons);

template <class T>
void read_fields(T& value, const Json& json, const std::string& path, const Json& reasons) {
  static const Json kNull;
  constexpr bool kIsRun = std::is_same_v<T, Run>;
  for_each_member(value, [&](const FieldInfo& field, auto& member) {
    const Json& part = json.contains(field.key) ? json.at(field.key) : kNull;
    read_into(member, *field.key == '\0' ? json : part, path_of(kIsRun ? "" : path, field.key),
              kIsRun ? json.at("unavailable") : reasons);
  });
}

template <class T>
void read_into(T& value, const Json& json, const std::string& path, const Json& reasons) {
  const auto require = [&](bool holds) {
    if (!holds) throw Malformed(fmt::format("'{}' is missing, or of another kind", path));
  };
  if constexpr (MayBeNull<T>) {
    if (!json.is_null()) return read_into(value.emplace(), json, path, reasons);
    if constexpr (kIsA<T, Reading>)
      value.reason = reasons.value(path, "the report does not have it");
  } else if constexpr (kIsA<T, std::vector>) {
    require(json.is_array() || json.is_null());
    value.reserve(json.size());
    const std::string of_items = path + "[]";
    for (const Json& item : json) read_into(value.emplace_back(), item, of_items, reasons);
  } else if constexpr (std::is_same_v<T, Measurement>) {
    Kind kind{};
    read_into(kind, json.at("kind"), path, reasons);
    require(kind != Kind::kSuite);
    if (kind != Kind::kRun) value = Comparison();
    if (kind == Kind::kAccuracy) value = Accuracy();
    std::visit([&](auto& held) { read_into(held, json, path, reasons); }, value);
  } else if constexpr (HasFields<T>) {
    require(json.is_object());
    read_fields(value, json, path, reasons);
  } else if constexpr (std::is_enum_v<T>) {
    const auto& names = names_of(value);
    const auto found = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
    require(found != names.end());
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, Count>) {
    value.value = json;
  } else if constexpr (std::is_same_v<T, WarningCode>) {
    value = WarningCode::saved(json);
  } else if constexpr (std::is_same_v<T, SettingValue>) {
    value.json = one_line_json(json);
  } else if (!kIsA<T, std::map> || !json.is_null()) {
    require(!json.is_null() && has_room_for<T>(json));
    value = json.get<T>();
  }
}

std::string text_with_gates(Json& json, const Result& result) {
  const auto set_gates = [](Json& owner, const Outcome& outcome) {
    // A report that has only the list of failures keeps its form while they are all its gates.
    if (!owner.contains("gates") && outcome.gates.size() == outcome.gate_failures.size() &&
        owner["gate_failures"] == Json(outcome.gate_failures))
      return;
    owner["gate_failures"] = outcome.gate_failures;
    owner["gates"] = written(outcome.gates);
  };
  set_gates(json, result.outcome());
  if (!result.tags.empty()) json["tags"] = result.tags;
  std::size_t place = 0;
  if (result.suite() == nullptr) {
    for (const Run* run : result.case_runs()) set_gates(json["cases"][place++], run->outcome);
    return indented_text(json);
  }
  json["conclusion"] = result.suite()->conclusion;
  for (const Benchmark& benchmark : result.suite()->benchmarks) {
    Json& own = json["benchmarks"][place++];
    set_gates(own, benchmark.outcome());
    for (std::size_t i = 0; const auto& [label, run] : benchmark.runs()) {
      if (label) set_gates(own["cases"][i++], run->outcome);
    }
  }
  return indented_text(json);
}

void check_figures(const Run& run) {
  const Latency& latency = run.latency;
  if (latency.sample_count > 0 && (!latency.p50_ms || !latency.p99_ms || !run.load_ms))
    throw Malformed("it has samples without their figures");
}

}  // namespace

std::string json_text(const Result& result) {
  Json json = written(result);
  Json body = std::visit([](const auto& held) { return written(held); }, result.body);
  for (auto field = body.begin(); field != body.end(); ++field) {
    // The guide goes before the last field, whose samples would bury it.
    if (std::next(field) == body.end()) json["documentation"] = documentation_json(result.kind);
    json[field.key()] = std::move(*field);
  }
  return indented_text(json);
}

std::string json_text(const History& history) {
  Json json{{"schema_version", kSchemaVersion}, {"kind", "history"}};
  Json fields = written(history);
  for (const auto& [key, field] : fields.items()) json[key] = std::move(field);
  json["documentation"] = history_documentation_json();
  return indented_text(json);
}

std::string json_text(const Info& info) { return indented_text(written(info)); }
std::string json_text(const Signature& signature) { return indented_text(written(signature)); }

std::string number_text(double number) { return written(number).dump(); }
std::string number_text(Count count) { return written(count).dump(); }

SavedReport read_report(const std::string& path, ReportExtent extent) {
  Json json = read_report_json(path, extent);
  std::optional<Json> as_saved;
  Result result;
  try {
    upgrade(json, [&] {
      if (extent == ReportExtent::kWhole && !as_saved) as_saved.emplace(json);
    });
    read_into(result, json, "", Json::object());
    if (result.kind != Kind::kRun) result.body = Comparison();
    if (result.kind == Kind::kAccuracy) result.body = Accuracy();
    if (result.kind == Kind::kSuite) result.body = Suite();
    std::visit([&](auto& body) { read_into(body, json, "", Json::object()); }, result.body);
    if (result.run() == nullptr && result.case_runs().empty()) throw Malformed("it has no cases");
    if (const Suite* suite = result.suite();
        suite != nullptr && std::ranges::any_of(suite->benchmarks, [](const Benchmark& one) {
          return one.runs().empty();
        }))
      throw Malformed("a benchmark has no cases");
    if (result.run() != nullptr) check_figures(*result.run());
    for (const Run* run : result.case_runs()) check_figures(*run);
  } catch (const std::exception& error) {
    throw bad_input("the report '{}' was changed after it was saved, or is not ort_runner's: {}",
                    path,
                    dynamic_cast<const Json::exception*>(&error) != nullptr
                        ? "a field is missing, or of another kind"
                        : error.what());
  }
  return {std::move(result),
          [file = std::move(as_saved ? *as_saved : json)](const Result& gated) mutable {
            return text_with_gates(file, gated);
          }};
}

}  // namespace ort_runner
