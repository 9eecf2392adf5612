//! JSON, TOML and YAML are text until a rule reads their nodes.

use crate::support::Sandbox;

const TEMPLATE: &str = "{{- if .Values.on }}\nimage: {{ .Values.image }}:latest\n{{- end }}\n";

fn with_rule(clauses: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("../r.rules", format!("rule r {{\n{clauses}\nmessage \"m\"\n}}")).commit("base");
    repo
}

const RULES: &[&str] = &["--rules", "../r.rules"];

#[test]
fn a_template_is_no_gap_for_rules_on_lines_and_hunks() {
    let repo = with_rule("tier judgment\nmatch hunk\nask \"Is it wrong?\"");
    repo.write("chart.yaml", TEMPLATE).commit("chart");
    repo.write("chart.yaml", TEMPLATE.replace("latest", "1"));
    assert_eq!(repo.run(RULES).exits(0).sites("leads"), ["r chart.yaml:2"]);

    let repo = with_rule("tier mechanical\nmatch line where text matches /latest/");
    repo.write("chart.yaml", format!("{TEMPLATE}b: latest # noticer: allow r -- a test\n"));
    assert_eq!(repo.run(RULES).exits(0).sites("findings"), ["r chart.yaml:2"]);
}

#[test]
fn a_template_is_a_gap_for_a_rule_on_entries_whose_gate_it_passes() {
    let repo = with_rule("tier mechanical\nmatch entry where key == \"image\"");
    repo.write("chart.yaml", TEMPLATE).write("other.yaml", TEMPLATE.replace("image", "port"));
    let gaps = repo.run(RULES).exits(3).json()["gaps"].clone();
    assert_eq!(gaps.as_array().unwrap().len(), 1);
    assert_eq!(gaps[0]["path"], "chart.yaml");
}

#[test]
fn yaml_that_nests_too_deep_is_a_gap() {
    let repo = with_rule("tier mechanical\nmatch entry where value == 1");
    let stairs: String = (0..600).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    repo.write("stairs.yaml", stairs).write("dashes.yaml", "- ".repeat(600) + "a\n");
    assert_eq!(repo.run(RULES).exits(3).json()["gaps"].as_array().unwrap().len(), 2);
}

#[test]
fn a_message_shows_a_string_without_quotes_and_a_fix_keeps_them() {
    let repo = Sandbox::folder();
    let rule = "rule r {\ntier mechanical\nmatch entry where name == \"tag\" and value is (string as $V)\n\
                message \"{key} is {value}\"\nfix `tags = [$V]`\n}";
    repo.write("../r.rules", rule).write("a.toml", "\u{feff}[image]\r\ntag = 'v1'\r\n");
    let finding = &repo.run(&["--all", "--rules", "../r.rules"]).json()["findings"][0];
    assert_eq!(finding["message"], "image.tag is v1");
    assert_eq!(finding["fix"], "tags = ['v1']");
}
