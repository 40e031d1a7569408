# Bakes each surface of a .blend file, and then renders it. docs/farms.md says how to submit it.
#
# No shell is involved: each name and path reaches Blender as one argument.
specificationVersion: jobtemplate-2023-09
extensions: [EXPR, TASK_CHUNKING]
name: Petrichor bake and render
description: One bake task for each surface, and then render tasks by frame range.

parameterDefinitions:
  - name: BlendFile
    description: The shot. Bake tasks save it, so it must be on storage that every worker shares.
    type: PATH
    objectType: FILE
    dataFlow: INOUT
  - name: Surfaces
    description: The names of the objects to bake, as `petrichor status` lists them.
    type: LIST[STRING]
    minLength: 1
  - name: FirstFrame
    description: The first frame to bake and render.
    type: INT
    minValue: 0
    default: 1
  - name: LastFrame
    description: The last frame to bake and render.
    type: INT
    minValue: 0
  - name: FramesPerTask
    description: How many frames one render task takes.
    type: INT
    minValue: 1
    default: 10
  - name: OutputFolder
    description: Where the frames go, in the format that the scene chooses.
    type: PATH
    objectType: DIRECTORY
    dataFlow: OUT
  - name: Blender
    description: Blender's executable on the workers. Those that bake need Petrichor enabled in it.
    type: STRING
    default: blender

steps:
  - name: Bake
    parameterSpace:
      taskParameterDefinitions:
        - name: Surface
          type: STRING
          range: "{{ Param.Surfaces }}"
    script:
      actions:
        onRun:
          command: "{{ Param.Blender }}"
          args:
            - --background
            - "{{ Param.BlendFile }}"
            - --command
            - petrichor
            - bake
            - "--object={{ Task.Param.Surface }}"
            - "--frames={{ Param.FirstFrame }}-{{ Param.LastFrame }}"

  - name: Render
    dependencies:
      - dependsOn: Bake
    parameterSpace:
      taskParameterDefinitions:
        - name: Frames
          type: CHUNK[INT]
          range: "{{ Param.FirstFrame }}-{{ Param.LastFrame }}"
          chunks:
            defaultTaskCount: "{{ Param.FramesPerTask }}"
            rangeConstraint: CONTIGUOUS
    script:
      actions:
        onRun:
          command: "{{ Param.Blender }}"
          args:
            - --background
            - "{{ Param.BlendFile }}"
            - --render-output
            # Blender reads a single brace as the start of a variable, and two as a brace.
            - "{{ string(Param.OutputFolder).replace('{', '{' * 2).replace('}', '}' * 2) }}/frame_####"
            - --render-frame
            - "{{ Task.Param.Frames[0] }}..{{ Task.Param.Frames[-1] }}"
