"""The least that a Streamlit page needs to animate the same run with Plotly frames."""

import sys
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

sys.path.insert(0, str(Path(__file__).parents[2]))
from gridsweep import engine
from gridsweep.viewmodel.state.links import decode_link

world, settings, *_ = decode_link(st.query_params["w"])
edits = st.session_state["edits"] = st.session_state.get("edits", 0) + st.button("Edit")
world = engine.paint(world, [world.shape[1] + 1], "hole" if edits % 2 else "floor")
run = engine.run(engine.value_iteration(world.mdp, settings.gamma), settings["theta"])
maps = [go.Heatmap(z=frame.values.reshape(world.shape)) for frame in run.frames]
play = {"label": "Play", "method": "animate", "args": [None, {"frame": {"duration": 0}}]}
layout = {"meta": edits, "updatemenus": [{"type": "buttons", "buttons": [play]}]}
st.plotly_chart(go.Figure(maps[-1], layout, [go.Frame(data=one) for one in maps]), key="board")
