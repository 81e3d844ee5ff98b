# MACCROBAT's types as ours, for --types.
Sign_symptom: problem
Disease_disorder: problem
Medication: drug
Dosage: dose
Administration: route
Diagnostic_procedure: test
Lab_value: result
Therapeutic_procedure: procedure
Biological_structure: anatomy
Severity: severity
Age: age
Sex: sex
Date: time
Duration: time
Time: time
Frequency: time

# These hold problems, drugs and procedures that the corpus does not mark. Training learns nothing from their words.
History: "?"
Family_history: "?"
Coreference: "?"

# Dropped.
Activity:
Area:
Biological_attribute:
Clinical_event:
Color:
Detailed_description:
Distance:
Height:
Mass:
Nonbiological_location:
Occupation:
Other_entity:
Other_event:
Outcome:
Personal_background:
Qualitative_concept:
Quantitative_concept:
Shape:
Subject:
Texture:
Volume:
Weight:
